package io.kernelfit.operator;

import io.kernelfit.operator.webhook.WebhookServer;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;

/** The kubelet's probes. */
@Singleton
final class Probes {

  @Produces
  @Singleton
  @Readiness
  HealthCheck ready(Instance<Controllers> controllers, Instance<WebhookServer> webhook) {
    return () ->
        HealthCheckResponse.named("ready")
            .status(controllers.get().started() && webhook.get().ready())
            .build();
  }

  @Produces
  @Singleton
  @Liveness
  HealthCheck alive(Instance<Controllers> controllers) {
    return () -> HealthCheckResponse.named("watching").status(controllers.get().alive()).build();
  }
}
