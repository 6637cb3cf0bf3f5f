"""Stands in for PlatformIO's own copy of SCons, so that the Debian build downloads nothing."""

import SCons.Script

SCons.Script.main()
