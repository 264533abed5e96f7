package io.kernelfit.api.schema;

import io.fabric8.crd.generator.collector.CustomResourceCollector;
import io.fabric8.crdv2.generator.CRDGenerator;
import java.io.File;

/** Runs Fabric8's CRD generator with {@link SchemaRules}, which its Maven plugin cannot do. */
public final class GenerateCrds {
  private GenerateCrds() {}

  /** Takes the folder of the classes, and the folder for the CRDs. */
  public static void main(String[] args) {
    CustomResourceCollector collector =
        new CustomResourceCollector()
            .withParentClassLoader(GenerateCrds.class.getClassLoader())
            .withFileToScan(new File(args[0]));
    new CRDGenerator()
        .customResourceClasses(collector.findCustomResourceClasses())
        .withPostProcessor(new SchemaRules())
        .withMinQuotes(true)
        .inOutputDir(new File(args[1]))
        .generate();
  }
}
