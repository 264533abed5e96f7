package io.kernelfit.scanner;

import io.kernelfit.core.inventory.Inventory;
import io.kernelfit.scanner.image.Platform;
import io.kernelfit.scanner.io.Digest;
import java.util.List;
import java.util.Optional;

/**
 * The result of a scan. A plain file or directory has no digest and no platforms.
 *
 * @param digest what the reference resolved to: the index, where there is one
 * @param platform the one that was scanned
 * @param platforms all that the image has
 * @param published whether the inventory is a published record, and no layer was read
 */
public record Scan(
    Inventory inventory,
    Optional<Digest> digest,
    Optional<Platform> platform,
    List<Platform> platforms,
    boolean published) {}
