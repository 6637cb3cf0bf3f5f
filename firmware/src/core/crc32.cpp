#include "crc32.h"

namespace crc32 {

constexpr uint32_t entry(uint32_t value, uint8_t bits = 8) {
  return bits ? entry(value & 1 ? 0xEDB88320 ^ (value >> 1) : value >> 1, bits - 1) : value;
}

#define ENTRIES_4(n) entry(n), entry((n) + 1), entry((n) + 2), entry((n) + 3)
#define ENTRIES_16(n) ENTRIES_4(n), ENTRIES_4((n) + 4), ENTRIES_4((n) + 8), ENTRIES_4((n) + 12)
#define ENTRIES_64(n) ENTRIES_16(n), ENTRIES_16((n) + 16), ENTRIES_16((n) + 32), ENTRIES_16((n) + 48)

const uint32_t table[256] IN_FLASH = {ENTRIES_64(0), ENTRIES_64(64), ENTRIES_64(128), ENTRIES_64(192)};

}  // namespace crc32
