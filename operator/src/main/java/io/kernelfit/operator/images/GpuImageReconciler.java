package io.kernelfit.operator.images;

import static java.util.Objects.requireNonNullElse;

import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.kernelfit.api.image.GpuImage;
import io.kernelfit.api.image.GpuImageSpec;
import io.kernelfit.operator.kube.Times;
import io.kernelfit.operator.kube.Tuned;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Forgets lessons when they expire, and deletes a GpuImage that nothing has named for a month. */
@Singleton
public final class GpuImageReconciler implements Reconciler<GpuImage>, Tuned<GpuImage> {
  private static final Duration KEEP = Duration.ofDays(30);

  private final GpuImages images;

  GpuImageReconciler(GpuImages images) {
    this.images = images;
  }

  @Override
  public void tune(ControllerConfigurationOverrider<GpuImage> controller) {
    controller.withItemStore(images.store());
  }

  @Override
  public UpdateControl<GpuImage> reconcile(GpuImage image, Context<GpuImage> context) {
    GpuImageSpec spec = requireNonNullElse(image.getSpec(), new GpuImageSpec());
    Instant now = Instant.now();
    if (spec.lessons.removeIf(lesson -> !Times.parse(lesson.expires).isAfter(now))) {
      context.getClient().resource(image).update();
    }
    Instant unused =
        Stream.concat(
                Stream.of(Times.created(image)), spec.names.values().stream().map(Times::parse))
            .max(Comparator.naturalOrder())
            .orElseThrow()
            .plus(KEEP);
    if (spec.lessons.isEmpty() && unused.isBefore(now)) {
      context.getClient().resource(image).delete();
      return UpdateControl.noUpdate();
    }
    Instant next =
        spec.lessons.stream()
            .map(lesson -> Times.parse(lesson.expires))
            .min(Comparator.naturalOrder())
            .orElse(unused);
    return UpdateControl.<GpuImage>noUpdate()
        .rescheduleAfter(Collections.min(List.of(Times.until(next), Duration.ofHours(6))));
  }
}
