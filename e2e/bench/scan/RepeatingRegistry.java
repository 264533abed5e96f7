import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.zip.GZIPOutputStream;

// Serves images of tens of GB without storing them, by repeating the gzipped parts of tar archives
// that it is given: "tenfold" has each part as ten layers, and "one-layer" has all, five times over.

record Blob(List<Path> parts, byte[] end) {
  void writeTo(OutputStream out) throws IOException {
    for (Path part : parts) {
      try (InputStream in = new BufferedInputStream(Files.newInputStream(part), 1 << 20)) {
        in.transferTo(out);
      }
    }
    out.write(end);
  }

  long size() {
    return end.length + parts.stream().mapToLong(part -> part.toFile().length()).sum();
  }
}

final Map<String, Blob> blobs = new HashMap<>();

void main(String[] arguments) throws Exception {
  List<Path> parts = Arrays.stream(arguments).map(Path::of).toList();
  List<String> tenfold = new ArrayList<>();
  for (Path part : parts) {
    MessageDigest start = hash(List.of(part));
    for (int copy = 0; copy < 10; copy++) {
      tenfold.add(add((MessageDigest) start.clone(), List.of(part), archiveEnd(copy)));
    }
  }
  manifest("tenfold", tenfold);
  List<Path> fivefold = Collections.nCopies(5, parts).stream().flatMap(List::stream).toList();
  manifest("one-layer", List.of(add(hash(fivefold), fivefold, archiveEnd(0))));

  HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
  server.setExecutor(Executors.newCachedThreadPool());
  server.createContext("/v2/", this::serve);
  server.start();
  IO.println("listening on 127.0.0.1:" + server.getAddress().getPort());
}

void serve(HttpExchange exchange) throws IOException {
  try (exchange) {
    Blob blob = blobs.get(exchange.getRequestURI().getPath().replaceFirst(".*/", ""));
    boolean body = blob != null && exchange.getRequestMethod().equals("GET");
    exchange.sendResponseHeaders(blob == null ? 404 : 200, body ? blob.size() : -1);
    if (body) {
      blob.writeTo(exchange.getResponseBody());
    }
  }
}

/** More blocks of zeros give each copy of a layer its own digest. */
byte[] archiveEnd(int extraBlocks) throws IOException {
  ByteArrayOutputStream packed = new ByteArrayOutputStream();
  try (OutputStream gzip = new GZIPOutputStream(packed)) {
    gzip.write(new byte[512 * (2 + extraBlocks)]);
  }
  return packed.toByteArray();
}

MessageDigest hash(List<Path> parts) throws Exception {
  MessageDigest hash = MessageDigest.getInstance("SHA-256");
  new Blob(parts, new byte[0]).writeTo(new DigestOutputStream(OutputStream.nullOutputStream(), hash));
  return hash;
}

/** Gives the blob's descriptor. */
String add(MessageDigest hashOfParts, List<Path> parts, byte[] end) {
  String digest = "sha256:" + HexFormat.of().formatHex(hashOfParts.digest(end));
  blobs.put(digest, new Blob(parts, end));
  return "{\"digest\": \"%s\", \"size\": %d}".formatted(digest, blobs.get(digest).size());
}

void manifest(String tag, List<String> layers) throws Exception {
  String config = add(hash(List.of()), List.of(), "{}".getBytes(StandardCharsets.UTF_8));
  String manifest = "{\"schemaVersion\": 2, \"config\": %s, \"layers\": %s}".formatted(config, layers);
  blobs.put(tag, new Blob(List.of(), manifest.getBytes(StandardCharsets.UTF_8)));
}
