#include "crc32.h"

namespace crc32 {

constexpr uint32_t divide(uint32_t value, uint8_t bits) {
  return bits ? divide(value & 1 ? 0xEDB88320 ^ (value >> 1) : value >> 1, bits - 1) : value;
}

// The inversions before and after a CRC are folded into the table.
constexpr uint8_t entry(uint16_t at) { return (divide(~at & 255, 8) ^ 0xFF000000) >> (at / 256 * 8); }

#define FOUR(n) entry(n), entry((n) + 1), entry((n) + 2), entry((n) + 3)
#define SIXTEEN(n) FOUR(n), FOUR((n) + 4), FOUR((n) + 8), FOUR((n) + 12)
#define SIXTY_FOUR(n) SIXTEEN(n), SIXTEEN((n) + 16), SIXTEEN((n) + 32), SIXTEEN((n) + 48)
#define PLANE(n) \
  { SIXTY_FOUR(n), SIXTY_FOUR((n) + 64), SIXTY_FOUR((n) + 128), SIXTY_FOUR((n) + 192) }

const uint8_t planes[4][256] IN_FLASH = {PLANE(0), PLANE(256), PLANE(512), PLANE(768)};

}  // namespace crc32
