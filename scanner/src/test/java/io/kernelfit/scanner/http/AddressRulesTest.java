package io.kernelfit.scanner.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pure functions: none of these addresses is dialled or looked up. */
class AddressRulesTest {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "169.254.169.254",
        "169.254.0.1",
        "2852039166",
        "[fe80::1]",
        "[::ffff:169.254.169.254]",
        "[::a9fe:a9fe]",
        "[64:ff9b::a9fe:a9fe]",
        "[2002:a9fe:a9fe::]",
        "[fd00:ec2::254]",
        "100.100.100.200",
        "168.63.129.16",
        "0.0.0.0",
        "[::]",
        "224.0.0.1"
      })
  void refusesLinkLocalAndMetadataAddressesInEverySpelling(String host) {
    assertThat(AddressRules.objection(AddressRules.literal(host).orElseThrow(), true)).isPresent();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"10.0.0.1", "192.168.1.1", "169.253.0.1", "203.0.113.7", "2001:db8::1", "fd12::1"})
  void allowsPrivateAndPublicAddresses(String host) {
    assertThat(AddressRules.objection(InetAddress.ofLiteral(host), false)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", "127.9.9.9", "::1"})
  void onlyALocalRegistryMayLeadToLoopback(String host) {
    assertThat(AddressRules.objection(InetAddress.ofLiteral(host), true)).isEmpty();
    assertThat(AddressRules.objection(InetAddress.ofLiteral(host), false)).isPresent();
  }

  @ParameterizedTest
  @CsvSource({
    "other.example, 443, true", "corp.example, 443, false", "a.Corp.example, 443, false",
        "xcorp.example, 443, true",
    "svc, 443, true", "r.svc, 443, false", "r.test, 5000, false", "r.test, 443, true",
    "10.1.2.3, 443, false", "11.1.2.3, 443, true", "localhost, 443, false"
  })
  void noProxyTakesDomainsPortsAndNetworks(String host, int port, boolean proxied) {
    Proxies proxies =
        Proxies.fromEnvironment(
            Map.of(
                "HTTPS_PROXY",
                "proxy.test:3128",
                "no_proxy",
                "corp.example, .svc,r.test:5000 10.0.0.0/8,"));
    assertThat(proxies.forRequest("https", host, port).isPresent()).isEqualTo(proxied);
  }
}
