# PERMGEN_CUDA
# Finds nvcc and cuda.h. Sets NVCC, CUDA_CPPFLAGS, CUDA_ARCHITECTURES and the conditional WITH_CUDA.
AC_DEFUN([PERMGEN_CUDA], [
AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--without-cuda], [build without CUDA @<:@default: with, if nvcc is found@:>@])],
    [], [with_cuda=auto])
AC_ARG_VAR([NVCC], [the CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [its flags])
AC_ARG_VAR([CUDA_ARCHITECTURES], [nvcc flags that name the targets @<:@-arch=all-major@:>@])

have_cuda=no
AS_IF([test "$with_cuda" != no], [
    AC_PATH_PROG([NVCC], [nvcc], [], [$PATH$PATH_SEPARATOR/usr/local/cuda/bin])
    AS_IF([test -n "$NVCC"], [
        cuda_include=$(dirname "$(dirname "$(readlink -f "$(command -v "$NVCC")")")")/include
        # Naming /usr/include as a system directory would upset the order of the compiler's own.
        AS_IF([test "$cuda_include" != /usr/include], [CUDA_CPPFLAGS="-isystem $cuda_include"])
        saved_cppflags=$CPPFLAGS
        CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS"
        AC_CHECK_HEADER([cuda.h], [have_cuda=yes])
        CPPFLAGS=$saved_cppflags
    ])
])
AS_IF([test "$with_cuda" != no && test "$with_cuda" != auto && test "$have_cuda" = no],
    [AC_MSG_ERROR([--with-cuda needs nvcc and cuda.h; set NVCC to the compiler's path])])

# Machine code for each major architecture that this nvcc knows, and PTX for later ones.
: "${CUDA_ARCHITECTURES=-arch=all-major}"
AC_SUBST([CUDA_CPPFLAGS])
AM_CONDITIONAL([WITH_CUDA], [test "$have_cuda" = yes])
AM_COND_IF([WITH_CUDA], [AC_DEFINE([WITH_CUDA], [1], [Define if the CUDA back end is built.])])
AC_MSG_NOTICE([CUDA back end: $have_cuda])
])
