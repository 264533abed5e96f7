/** What every reconciler needs of Kubernetes: compact caches, wake-ups, events and names. */
@NullMarked
package io.kernelfit.operator.kube;

import org.jspecify.annotations.NullMarked;
