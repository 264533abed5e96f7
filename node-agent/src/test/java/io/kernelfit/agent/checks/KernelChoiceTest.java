package io.kernelfit.agent.checks;

import static org.assertj.core.api.Assertions.assertThat;

import io.kernelfit.core.gpu.Architecture;
import io.kernelfit.core.gpu.ComputeCapability;
import io.kernelfit.core.gpu.CudaTarget.Scope;
import io.kernelfit.core.gpu.Target.Form;
import io.kernelfit.kernels.KernelFile;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KernelChoiceTest {
  private static final Set<Check> TENSOR = Set.of(Check.FP16, Check.BF16, Check.TF32, Check.FP8);

  @Test
  void everyArchitectureFromMaxwellOnHasCodeForEachOfItsChecks() {
    for (Architecture architecture : Architecture.ALL) {
      ComputeCapability gpu = architecture.capability();
      for (Check check : gpu.sm() < 50 ? Set.<Check>of() : Check.of(gpu)) {
        String module = TENSOR.contains(check) ? check.toString() : "base";
        KernelChoice choice = new KernelChoice(gpu);
        assertThat(choice.best(module, Form.PORTABLE, Scope.GENERAL))
            .as("%s on %s", module, gpu)
            .isPresent();
        // No one toolkit compiles for both Maxwell and Thor.
        assertThat(choice.best(module, Form.MACHINE, Scope.GENERAL).isPresent())
            .as("%s on %s", module, gpu)
            .isEqualTo(gpu.sm() != 110);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "8.7, GENERAL, sm_87",
    "8.8, GENERAL,",
    "10.7, FAMILY, sm_103f",
    "10.7, ARCHITECTURE,",
    "12.0, ARCHITECTURE, sm_120a"
  })
  void onlyMachineCodeThatIsSureToLoadIsChosen(String gpu, Scope scope, String target) {
    KernelChoice choice = new KernelChoice(ComputeCapability.parse(gpu));

    assertThat(choice.best("base", Form.MACHINE, scope).map(KernelFile::target).orElse(null))
        .isEqualTo(target);
  }
}
