package io.kernelfit.scanner.http;

import java.net.InetAddress;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Which addresses an image's name, a redirect or a token realm may lead to. It does no I/O. */
public final class AddressRules {
  /** In hex: Alibaba's and Azure's, which unlike the other clouds' are not link-local. */
  private static final Set<String> METADATA_V4 = Set.of("646464c8", "a83f8110");

  private AddressRules() {}

  /** Why an address is refused, if it is. Only a registry on this machine may lead to loopback. */
  public static Optional<String> objection(InetAddress address, boolean loopbackAllowed) {
    String hex = HexFormat.of().formatHex(address.getAddress());
    // IPv4 within IPv6: compatible, mapped, NAT64 and 6to4.
    if (hex.matches("(0{24}|0{20}ffff|0064ff9b0{16}).{8}") && !hex.matches("0{31}[01]")) {
      hex = hex.substring(24);
    } else if (hex.matches("2002.{28}")) {
      hex = hex.substring(4, 12);
    }
    if (hex.matches("a9fe.{4}|fe[89ab].{29}")) {
      return Optional.of("a link-local address");
    }
    if (METADATA_V4.contains(hex) || hex.matches("fd000ec2.{24}|fd2000ce.{24}")) {
      return Optional.of("a cloud's metadata address");
    }
    if (hex.matches("00.{6}|0{32}|[ef].{7}|ff.{30}")) {
      return Optional.of("not the address of one host");
    }
    if (!loopbackAllowed && hex.matches("7f.{6}|0{31}1")) {
      return Optional.of("a loopback address, and the registry is not on this machine");
    }
    return Optional.empty();
  }

  /** The address that a host spells out, if it is not a name. */
  public static Optional<InetAddress> literal(String host) {
    try {
      return Optional.of(InetAddress.ofLiteral(host));
    } catch (IllegalArgumentException aName) {
      return Optional.empty();
    }
  }

  /** Whether a host, without its port, is this machine by its spelling alone. */
  public static boolean isLoopback(String host) {
    String name = host.toLowerCase(Locale.ROOT);
    return name.equals("localhost")
        || name.endsWith(".localhost")
        || literal(name).filter(InetAddress::isLoopbackAddress).isPresent();
  }
}
