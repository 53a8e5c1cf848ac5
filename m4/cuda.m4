# PERMGEN_CUDA
# Finds an nvcc that works, and its cuda.h. Sets NVCC, CUDA_CPPFLAGS, CUDA_ARCHITECTURES and the
# conditional WITH_CUDA.
AC_DEFUN([PERMGEN_CUDA], [
AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--without-cuda], [build without CUDA @<:@default: with, if nvcc works@:>@])],
    [], [with_cuda=auto])
AC_ARG_VAR([NVCC], [the CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [its flags])
AC_ARG_VAR([CUDA_ARCHITECTURES], [nvcc flags that name the targets @<:@-arch=all-major@:>@])

# Machine code for each major architecture that this nvcc knows, and PTX for later ones.
: "${CUDA_ARCHITECTURES=-arch=all-major}"

have_cuda=no
cuda_fault='there is no nvcc; set NVCC to its path'
AS_IF([test "$with_cuda" != no],
    [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH$PATH_SEPARATOR/usr/local/cuda/bin])])
AS_IF([test "$with_cuda" != no && test -n "$NVCC"], [
    AC_MSG_CHECKING([whether nvcc compiles a kernel])
    printf '#include <cuda.h>\n__global__ void kernel() {}\n' >conftest.cu
    AS_IF([$NVCC -fatbin -std=c++17 $CUDA_ARCHITECTURES $NVCCFLAGS -Wno-deprecated-gpu-targets \
               -o conftest.fatbin conftest.cu >&AS_MESSAGE_LOG_FD 2>&1], [have_cuda=yes])
    AC_MSG_RESULT([$have_cuda])
    cuda_fault='nvcc cannot compile a kernel (see config.log); it needs a g++ that it supports, which NVCCFLAGS=-ccbin=g++-N can name'

    AS_IF([test "$have_cuda" = yes], [
        # Toolkits keep their headers in several places, and nvcc knows which.
        cuda_include=$($NVCC -M $NVCCFLAGS conftest.cu 2>&AS_MESSAGE_LOG_FD |
            sed -n 's|^@<:@^/@:>@*\(/.*\)/cuda\.h\( .*\)*$|\1|p' | sed 1q)
        # Naming /usr/include as a system directory would upset the order of the compiler's own.
        AS_IF([test -n "$cuda_include" && test "$cuda_include" != /usr/include],
            [CUDA_CPPFLAGS="-isystem $cuda_include"])
        saved_cppflags=$CPPFLAGS
        CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS"
        AC_CHECK_HEADER([cuda.h], [], [have_cuda=no CUDA_CPPFLAGS= cuda_fault='the C compiler cannot use cuda.h'])
        CPPFLAGS=$saved_cppflags
    ])
    rm -f conftest.cu conftest.fatbin
])

AS_IF([test "$have_cuda" = yes], [AC_DEFINE([WITH_CUDA], [1], [Define if the CUDA back end is built.])
        AC_MSG_NOTICE([CUDA back end: yes])],
    [test "$with_cuda" = no], [AC_MSG_NOTICE([CUDA back end: no])],
    [test "$with_cuda" != auto], [AC_MSG_ERROR([--with-cuda: $cuda_fault])],
    [test -n "$NVCC"], [AC_MSG_WARN([building for the CPU alone: $cuda_fault])],
    [AC_MSG_NOTICE([CUDA back end: no, as $cuda_fault])])
AC_SUBST([CUDA_CPPFLAGS])
AM_CONDITIONAL([WITH_CUDA], [test "$have_cuda" = yes])
])
