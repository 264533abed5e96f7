package io.kernelfit.e2e.agent;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * A class that mostly waits for an agent. Such classes run one at a time, beside the scenarios,
 * which have other clusters.
 */
@Execution(ExecutionMode.CONCURRENT)
@ResourceLock("agents")
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@interface BesideScenarios {}
