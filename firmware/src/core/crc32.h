// The CRC-32 of zlib, a byte at a time.
#pragma once
#include "board.h"

namespace crc32 {

constexpr uint32_t START = 0xFFFFFFFF;
// What the register holds after a message followed by its own CRC.
constexpr uint32_t RESIDUE = 0xDEBB20E3;

extern const uint32_t table[256] IN_FLASH;

HOT uint32_t update(uint32_t crc, uint8_t byte) {
  return board::read_flash(&table[uint8_t(crc) ^ byte]) ^ (crc >> 8);
}

}  // namespace crc32
