package io.kernelfit.scanner.image;

import io.kernelfit.scanner.io.Limits;
import io.kernelfit.scanner.io.ScanException;
import io.kernelfit.scanner.io.VerifiedStream;
import java.io.IOException;
import java.io.InputStream;

/** Where an image's manifests and blobs are read from. Safe for many threads. */
public interface ImageStore {

  /** The bytes of a blob, not yet verified. */
  InputStream open(Descriptor blob) throws IOException;

  /** A verified manifest or index. */
  default byte[] manifest(Descriptor manifest) throws IOException {
    return document(manifest);
  }

  /** A small verified blob, such as a config. */
  default byte[] document(Descriptor blob) throws IOException {
    if (blob.size() > Limits.DOCUMENT_BYTES) {
      throw ScanException.overLimit(
          "%s is larger than the limit of %s for a manifest or config"
              .formatted(blob.digest().brief(), Limits.size(Limits.DOCUMENT_BYTES)));
    }
    try (InputStream in = new VerifiedStream(open(blob), blob.digest(), blob.size())) {
      return in.readAllBytes();
    } catch (ScanException e) {
      throw e.in(blob.digest().brief());
    }
  }

  /** Whether a layer's digest is that of its expanded bytes, as in a Docker archive. */
  default boolean digestsAreOfContent() {
    return false;
  }
}
