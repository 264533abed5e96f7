#include "machine.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

std::string Line::text(const std::string &key, const std::string &otherwise) const {
  auto found = values.find(key);
  return found == values.end() ? otherwise : found->second;
}

long Line::number(const std::string &key, long otherwise) const {
  return values.count(key) ? std::stol(text(key)) : otherwise;
}

std::string Gpu::uuid() const {
  char uuid[48];
  snprintf(uuid, sizeof uuid, "%s-00000000-0000-0000-%04x-%012lx", slice < 0 ? "GPU" : "MIG", slice + 1,
           number("serial", index));
  return uuid;
}

std::string Gpu::name() const {
  std::string name = text("name", "Simulated_GPU") + (slice < 0 ? "" : "_MIG_1g");
  std::replace(name.begin(), name.end(), '_', ' ');
  return name;
}

unsigned long long Gpu::bytes() const { return (number("memory", 16384) / (slice < 0 ? 1 : 8)) << 20; }

bool Gpu::in_use() const { return slice < 0 ? number("processes") > 0 : number("busy-slice", -1) == slice; }

std::string file_beside_library(const std::string &name) {
  Dl_info library;
  dladdr((void *)&machine, &library);
  std::string path = library.dli_fname;
  return path.substr(0, path.rfind('/') + 1) + name;
}

static Machine read_machine() {
  Machine read;
  FILE *file = fopen(file_beside_library("gpus.conf").c_str(), "r");
  for (char text[1024], *rest; file && fgets(text, sizeof text, file);) {
    const char *kind = strtok_r(text, " \r\n", &rest);
    Gpu line;
    while (char *pair = strtok_r(nullptr, " \r\n", &rest)) {
      if (char *equals = strchr(pair, '=')) line.values[std::string(pair, equals)] = equals + 1;
    }
    if (kind && !strcmp(kind, "driver")) read.driver = line;
    if (kind && !strcmp(kind, "gpu")) {
      line.index = read.gpus.size();
      read.gpus.push_back(line);
      for (line.slice = 0; line.slice < line.number("slices"); line.slice++) read.slices.push_back(line);
    }
  }
  if (file) fclose(file);
  return read;
}

Machine &machine() {
  static Machine read = read_machine();
  return read;
}
