package io.kernelfit.api.node;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class GpuNodeStatusTest {

  @Test
  void whatALaterReleaseWroteIsStillRead() throws IOException {
    String json =
        """
        {"phase": "NoGpu", "reason": "Melted", "colour": "red", "fault": {"reason": "StickyFault", "code": 1}}
        """;
    GpuNodeStatus status = new ObjectMapper().readValue(json, GpuNodeStatus.class);

    assertThat(status.phase()).isEqualTo(Phase.NO_GPU);
    assertThat(status.reason()).isEqualTo(Reason.DRIVER_ERROR);
    assertThat(status.fault().reason()).isEqualTo(Reason.STICKY_FAULT);
  }
}
