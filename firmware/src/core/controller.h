// The main loop: obeys commands, paces the scans and says hello.
#pragma once

namespace controller {

void begin();
void step();

}  // namespace controller
