AC_PREREQ([2.69])
AC_INIT([permgen], [1.1.0])
AC_CONFIG_SRCDIR([src/permgen.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.14 foreign no-define subdir-objects -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_PROG_AWK
LT_INIT([pic-only])
AC_CHECK_TOOL([OBJCOPY], [objcopy])
AS_IF([test -z "$OBJCOPY"], [AC_MSG_ERROR([objcopy, from binutils, is needed])])

AC_CHECK_SIZEOF([long])
AS_IF([test "$ac_cv_sizeof_long" != 8], [AC_MSG_ERROR([permgen needs a 64-bit system])])

PKG_CHECK_MODULES([DEPS], [libzstd >= 1.4.0 libutf8proc >= 2.2.0])
AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([xxhash.h (0.8 or later) is needed])])
AC_CHECK_HEADER([gmp.h], [], [AC_MSG_ERROR([gmp.h is needed])])
AC_SEARCH_LIBS([__gmpn_mul], [gmp], [], [AC_MSG_ERROR([GMP is needed])])
AC_SEARCH_LIBS([iconv_open], [iconv], [], [AC_MSG_ERROR([iconv is needed])])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([dlopen], [dl])
PKG_INSTALLDIR

PERMGEN_CUDA

AC_CONFIG_FILES([Makefile permgen.pc:src/permgen.pc.in])
AC_OUTPUT
