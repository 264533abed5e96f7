/** What the commands know of a cluster and of workloads, read with the user's own rights. */
@NullMarked
package io.kernelfit.cli.cluster;

import org.jspecify.annotations.NullMarked;
