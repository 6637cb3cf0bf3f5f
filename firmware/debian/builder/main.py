"""PlatformIO build script for Debian's AVR packages."""

from SCons.Script import AlwaysBuild, Default, DefaultEnvironment

ARDUINO = "/usr/share/arduino/hardware/arduino/avr"
TARGET = ["-mmcu=atmega2560", "-Os", "-flto"]

env = DefaultEnvironment()
env.Replace(AR="avr-gcc-ar", RANLIB="avr-gcc-ranlib", CC="avr-gcc", CXX="avr-g++", LINK="avr-g++")
env.Replace(PROGNAME="firmware", PROGSUFFIX=".elf", SIZEPRINTCMD="avr-size $SOURCES")
env.Append(
    CCFLAGS=[*TARGET, "-ffunction-sections", "-fdata-sections"],
    CXXFLAGS=["-std=gnu++11", "-fno-exceptions", "-fno-threadsafe-statics"],
    CPPDEFINES=[("F_CPU", "16000000L"), ("ARDUINO", 10807), "ARDUINO_AVR_MEGA2560", "ARDUINO_ARCH_AVR"],
    CPPPATH=[f"{ARDUINO}/cores/arduino", f"{ARDUINO}/variants/mega"],
    LINKFLAGS=[*TARGET, "-fuse-linker-plugin", "-Wl,--gc-sections"],
)
# WString.cpp does not compile with Debian's gcc 5.4, and nothing here uses strings.
parts = "-<*> +<main.cpp> +<wiring*.c> +<hooks.c> +<HardwareSerial*.cpp> +<Print.cpp> +<abi.cpp>"
env.Prepend(LIBS=[env.BuildLibrary("$BUILD_DIR/arduino", f"{ARDUINO}/cores/arduino", parts)])

elf = env.BuildProgram()
image = env.Command("$BUILD_DIR/firmware.hex", elf, "avr-objcopy -O ihex -R .eeprom $SOURCE $TARGET")
upload = ["avrdude", "-p", "atmega2560", "-c", "wiring", "-b", "115200", "-D", "-P"]
env.Replace(UPLOADCMD=[[*upload, "$UPLOAD_PORT", "-U", "flash:w:$SOURCE:i"]])
AlwaysBuild(env.Alias("upload", image, "$UPLOADCMD"))
Default(image)
