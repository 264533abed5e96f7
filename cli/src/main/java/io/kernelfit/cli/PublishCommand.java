package io.kernelfit.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kernelfit.cli.print.JsonOutput;
import io.kernelfit.core.text.SafeText;
import io.kernelfit.scanner.Publication;
import io.kernelfit.scanner.Source;
import io.kernelfit.scanner.image.ImageReference;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "publish",
    description =
        "Attaches an image's inventory to it in its registry, so that clusters need not scan it.")
final class PublishCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(paramLabel = "IMAGE", description = "An image in a registry that you may push to.")
  private String image = "";

  @Mixin private final OutputOptions output = new OutputOptions();
  @Mixin private final SourceOptions reading = new SourceOptions();

  PublishCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    if (!(Source.parse(image) instanceof Source.Registry(ImageReference reference))) {
      throw new IllegalArgumentException(
          SafeText.quoted(image)
              + " is not in a registry; push the image, then publish it by that name");
    }
    List<Publication> published = reading.publish(reference, console);
    if (output.json()) {
      ObjectNode json = JsonOutput.document().put("image", reference.toString());
      ArrayNode list = json.putArray("published");
      published.forEach(one ->
          list.addObject()
              .put("platform", one.platform().toString())
              .put("subject", one.subject().toString())
              .put("record", one.record().toString()));
      console.out().print(JsonOutput.print(json));
    } else {
      published.forEach(one ->
          console
              .out()
              .printf(
                  "Attached inventory %s to %s@%s (%s)%n",
                  one.record(), reference.name(), one.subject(), one.platform()));
    }
    return 0;
  }
}
