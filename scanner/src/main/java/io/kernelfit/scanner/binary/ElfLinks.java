package io.kernelfit.scanner.binary;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an ELF file tells the dynamic loader. It needs no sections, which may be stripped. */
final class ElfLinks {
  private static final int PT_LOAD = 1;
  private static final int PT_DYNAMIC = 2;
  private static final int PT_INTERP = 3;
  private static final int DT_NEEDED = 1;
  private static final int DT_STRTAB = 5;
  private static final int DT_SONAME = 14;
  private static final int DT_FLAGS_1 = 0x6ffffffb;
  private static final int DF_1_PIE = 0x8000000;
  private static final int DYNAMIC_BYTES = 32 << 10;

  private record Load(long offset, long address, long size) {}

  private final Window window;
  private final Window.Excerpt segments;
  private final List<Load> loads = new ArrayList<>();
  private Window.@Nullable Excerpt dynamic;
  private boolean parsed;
  private boolean interpreter;

  ElfLinks(ElfHeader header, Window window) throws IOException {
    this.window = window;
    window.ensure(Window.AHEAD);
    segments = window.keep(header.segmentsAt(), header.segments() * ElfHeader.SEGMENT_BYTES);
  }

  /** Call as the window moves: some tools put the program headers late in the file. */
  void watch() {
    if (parsed || !segments.complete()) {
      return;
    }
    parsed = true;
    byte[] rows = segments.bytes;
    for (int row = 0; row < rows.length; row += ElfHeader.SEGMENT_BYTES) {
      int type = Bytes.i32(rows, row);
      long offset = Bytes.extent(rows, row + 8);
      long size = Bytes.extent(rows, row + 32);
      interpreter |= type == PT_INTERP;
      if (type == PT_LOAD) {
        loads.add(new Load(offset, Bytes.extent(rows, row + 16), size));
      } else if (type == PT_DYNAMIC && dynamic == null) {
        dynamic = window.keep(offset, (int) Math.min(size, DYNAMIC_BYTES));
      }
    }
  }

  /** Whether a position-independent file is a program. Some libraries can also be run. */
  boolean isProgram() {
    return values(DT_FLAGS_1).stream().anyMatch(flags -> (flags & DF_1_PIE) != 0)
        || (interpreter && values(DT_SONAME).isEmpty());
  }

  /** Whether a file of this size ends before the parts that the loader maps. */
  boolean truncatedAt(long size) {
    return loads.stream().anyMatch(load -> load.size() > 0 && load.offset() + load.size() > size);
  }

  List<String> needed(LibraryNames names) {
    return strings(DT_NEEDED, names);
  }

  @Nullable String soname(LibraryNames names) {
    List<String> all = strings(DT_SONAME, names);
    return all.isEmpty() ? null : all.getFirst();
  }

  private List<String> strings(int tag, LibraryNames names) {
    List<String> strings = new ArrayList<>();
    long table = values(DT_STRTAB).stream().findFirst().map(this::offsetOf).orElse(-1L);
    for (long index : table < 0 ? List.<Long>of() : values(tag)) {
      String name = names.at(table + index);
      if (name != null) {
        strings.add(name.intern());
      }
    }
    return strings;
  }

  private long offsetOf(long address) {
    for (Load load : loads) {
      if (address >= load.address() && address < load.address() + load.size()) {
        return address - load.address() + load.offset();
      }
    }
    return -1;
  }

  private List<Long> values(int tag) {
    List<Long> values = new ArrayList<>();
    Window.Excerpt table = dynamic;
    for (int row = 0; table != null && row + 16 <= table.filled; row += 16) {
      long found = Bytes.i64(table.bytes, row);
      if (found == 0) {
        break;
      }
      if (found == tag) {
        values.add(Bytes.extent(table.bytes, row + 8));
      }
    }
    return values;
  }
}
