/**
 * Asks the kubelet which GPUs it has given to pods. A pod may own a GPU long before it first uses
 * it.
 */
@NullMarked
package io.kernelfit.agent.kubelet;

import org.jspecify.annotations.NullMarked;
