# PERMGEN_FUSE
# Finds libfuse3, for --mount. Sets FUSE_CFLAGS, FUSE_LIBS and the conditional WITH_FUSE.
AC_DEFUN([PERMGEN_FUSE], [
AC_ARG_WITH([fuse],
    [AS_HELP_STRING([--without-fuse], [build without --mount @<:@default: with, if libfuse3 is found@:>@])],
    [], [with_fuse=auto])

have_fuse=no
AS_IF([test "$with_fuse" != no], [PKG_CHECK_MODULES([FUSE], [fuse3 >= 3.7], [have_fuse=yes], [:])])

AS_IF([test "$have_fuse" = yes], [AC_DEFINE([WITH_FUSE], [1], [Define if --mount is built.])
        AC_MSG_NOTICE([FUSE, for --mount: yes])],
    [test "$with_fuse" = no], [AC_MSG_NOTICE([FUSE, for --mount: no])],
    [test "$with_fuse" != auto], [AC_MSG_ERROR([--with-fuse: libfuse 3.7 or later is needed])],
    [AC_MSG_NOTICE([FUSE, for --mount: no, as there is no libfuse 3.7 or later])])
AM_CONDITIONAL([WITH_FUSE], [test "$have_fuse" = yes])
])
