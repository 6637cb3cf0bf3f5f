// Carries out what the host asks, and keeps the link's speed.
#pragma once
#include <stdint.h>

namespace commands {

// Obeys and acknowledges at most one command. True if it changed the wiring.
bool serve(uint32_t now_us);

}  // namespace commands
