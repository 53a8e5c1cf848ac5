AC_PREREQ([2.69])
AC_INIT([permgen], [1.2.0])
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

# PERMGEN_REQUIRE(WHAT, HEADER, CONDITION)
AC_DEFUN([PERMGEN_REQUIRE], [
AC_MSG_CHECKING([for $1])
saved_cppflags=$CPPFLAGS
CPPFLAGS="$CPPFLAGS $DEPS_CFLAGS"
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <$2>]], [[_Static_assert($3, "too old");]])],
    [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); AC_MSG_ERROR([$1 is needed])])
CPPFLAGS=$saved_cppflags])

# For renameat2(), and for GNU's strerror_r(), qsort_r() and iconv.
PERMGEN_REQUIRE([glibc 2.28 or later], [stdio.h], [__GLIBC__ * 100 + __GLIBC_MINOR__ >= 228])

PKG_CHECK_MODULES([DEPS], [libzstd >= 1.4.0 libutf8proc zlib])
# Earlier ones split flags. The header is asked, since the pkg-config file has the ABI's version.
PERMGEN_REQUIRE([utf8proc 2.6 or later], [utf8proc.h],
    [UTF8PROC_VERSION_MAJOR * 100 + UTF8PROC_VERSION_MINOR >= 206])
# Files hold XXH3 hashes, whose values were not final before that.
PERMGEN_REQUIRE([xxHash 0.8 or later], [xxhash.h], [XXH_VERSION_NUMBER >= 800])
AC_CHECK_HEADER([gmp.h], [], [AC_MSG_ERROR([gmp.h is needed])])
AC_SEARCH_LIBS([__gmpn_mul], [gmp], [], [AC_MSG_ERROR([GMP is needed])])
AC_SEARCH_LIBS([iconv_open], [iconv], [], [AC_MSG_ERROR([iconv is needed])])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([dlopen], [dl])
PKG_INSTALLDIR

PERMGEN_CUDA
PERMGEN_FUSE

AC_CONFIG_FILES([Makefile permgen.pc:src/permgen.pc.in])
AC_OUTPUT
