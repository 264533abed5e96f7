package io.kernelfit.scanner.http;

import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;

/**
 * How servers are reached.
 *
 * @param authorities trusted beside the JDK's own
 * @param stall how long a server may send nothing
 * @param backoff the wait before the first retry, which then doubles
 */
public record Network(
    List<X509Certificate> authorities, Proxies proxies, Duration stall, Duration backoff) {}
