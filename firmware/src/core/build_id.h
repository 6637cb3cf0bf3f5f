// The CRC-32 of the firmware's sources, from `python -m protocol.generate`. Do not edit.
#pragma once
#include <stdint.h>

constexpr uint32_t BUILD_ID = 0x70391C71;
