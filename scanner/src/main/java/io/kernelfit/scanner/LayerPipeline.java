package io.kernelfit.scanner;

import io.kernelfit.scanner.compress.Compression;
import io.kernelfit.scanner.image.Descriptor;
import io.kernelfit.scanner.image.ImageStore;
import io.kernelfit.scanner.io.Limits;
import io.kernelfit.scanner.io.MeteredStream;
import io.kernelfit.scanner.io.ReadAhead;
import io.kernelfit.scanner.io.ScanException;
import io.kernelfit.scanner.io.VerifiedStream;
import io.kernelfit.scanner.tree.Layer;
import io.kernelfit.scanner.tree.LayerReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.LongConsumer;

/**
 * Reads a layer in three threads: one fetches and hashes, one inflates, and the caller's parses.
 */
final class LayerPipeline {
  private static final int TRAILING_BYTES = 64 << 20;

  private LayerPipeline() {}

  /** Gives a result only once every byte has been read and the digest has matched. */
  static Layer read(ImageStore store, Descriptor layer, Limits limits, LongConsumer fetched)
      throws IOException {
    boolean ofContent = store.digestsAreOfContent();
    InputStream blob = store.open(layer);
    InputStream checked = ofContent ? blob : new VerifiedStream(blob, layer.digest(), layer.size());
    try (InputStream packed = new ReadAhead(checked, "kernelfit-fetch")) {
      MeteredStream metered = new MeteredStream(packed, fetched::accept);
      InputStream content = Compression.expand(metered);
      content = ofContent ? new VerifiedStream(content, layer.digest(), -1) : content;
      try (InputStream tar = new ReadAhead(content, "kernelfit-inflate")) {
        Layer scanned = LayerReader.read(tar, metered::count, limits);
        // The digest is checked at the blob's end, which an inflater may stop short of.
        new MeteredStream(packed, LayerPipeline::checkTrailing)
            .transferTo(OutputStream.nullOutputStream());
        return scanned;
      }
    }
  }

  private static void checkTrailing(long total) throws ScanException {
    if (total > TRAILING_BYTES) {
      throw ScanException.corrupt("much other data follows the compressed stream");
    }
  }
}
