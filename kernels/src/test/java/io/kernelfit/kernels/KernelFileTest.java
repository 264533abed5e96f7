package io.kernelfit.kernels;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.junit.jupiter.api.Test;

class KernelFileTest {

  @Test
  void eachCubinIsAnUncompressedElfForItsTarget() {
    assertThat(KernelFile.all())
        .filteredOn(file -> file.target().startsWith("sm_"))
        .isNotEmpty()
        .allSatisfy(file -> {
          ByteBuffer elf = ByteBuffer.wrap(file.read()).order(ByteOrder.LITTLE_ENDIAN);
          int sm = Integer.parseInt(file.target().replaceAll("\\D", ""));
          int abi = elf.get(8);
          assertThat(elf.getInt(0)).isEqualTo(0x464c457f);
          assertThat((elf.getInt(48) >> (abi == 7 ? 0 : 8)) & 0xff).isEqualTo(sm);
          // CUDA 13's cubins have a format that R525 does not read.
          assertThat(abi).isEqualTo(sm < 100 ? 7 : 8);
        });
  }

  @Test
  void theOldestDriverReadsAllPtxThatItCanBeGiven() {
    assertThat(KernelFile.all())
        .filteredOn(file -> file.target().startsWith("compute_") && !file.module().equals("fp8"))
        .isNotEmpty()
        .allSatisfy(
            file -> assertThat(new String(file.read(), US_ASCII)).contains("\n.version 8.0\n"));
  }
}
