package io.kernelfit.scanner.io;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HeapKeeperTest {
  private long heapMib = 32;
  private long liveMib = 32;
  private int collections;
  private final HeapKeeper keeper =
      new HeapKeeper(
          () -> heapMib << 20,
          () -> {
            collections++;
            heapMib = liveMib;
          });

  @Test
  void garbageDoesNotPileUp() {
    for (int i = 0; i < 1000; i++) {
      heapMib++;
      keeper.check();
      assertThat(heapMib).isLessThanOrEqualTo(40);
    }
  }

  @Test
  void aHeapThatHoldsMoreIsCollectedOnceAndThenLeftAlone() {
    heapMib = 400;
    liveMib = 400;
    keeper.check();
    heapMib += 20;
    keeper.check();
    keeper.check();

    assertThat(collections).isOne();
  }
}
