"""The SCons tool and the zcook command. Only this package imports SCons."""
