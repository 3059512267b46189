# The C library: include/nexttan.h and include/mikktspace.h. It needs no Python.
cmake_minimum_required(VERSION 3.16)
project(nexttan LANGUAGES C)

include(CheckCSourceCompiles)
include(GNUInstallDirs)
find_package(Threads REQUIRED)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/mesh/*.c core/runtime/*.c library/*.c)
set(kernels ${sources})
list(FILTER kernels INCLUDE REGEX "_simd\\.c$")

# The same flags as setup.py's. They come after the host's, so that its own cannot change a result.
if(MSVC)
    set(exact_flags /fp:precise)
    set(avx2_flags /arch:AVX2)
    set(avx512_flags /arch:AVX512)
else()
    set(exact_flags -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math
        $<$<NOT:$<CONFIG:Debug>>:-O3>)
    set(avx2_flags -mavx2)
    set(avx512_flags -mavx512f -mavx512vl -mavx512bw -mavx512dq -mprefer-vector-width=512)
endif()

# A universal macOS build fails this too, and keeps to the baseline.
check_c_source_compiles("
    #if !defined(__x86_64__) && !defined(_M_X64)
    #error
    #endif
    int main(void) { return 0; }" NEXTTAN_TARGETS_X86)

function(nexttan_compile target isa)
    set_target_properties(${target} PROPERTIES
        C_STANDARD 11 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
    target_include_directories(${target} PRIVATE core)
    target_compile_options(${target} PRIVATE ${exact_flags} ${${isa}_flags})
    target_compile_definitions(${target} PRIVATE
        NT_ISA=${isa} $<$<BOOL:${NEXTTAN_TARGETS_X86}>:NT_X86_DISPATCH>)
endfunction()

add_library(nexttan ${sources})
add_library(nexttan::nexttan ALIAS nexttan)
nexttan_compile(nexttan baseline)
set_target_properties(nexttan PROPERTIES DEFINE_SYMBOL NEXTTAN_EXPORTS)
target_include_directories(nexttan PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/nexttan>)
target_link_libraries(nexttan PRIVATE ${CMAKE_THREAD_LIBS_INIT} $<$<NOT:$<PLATFORM_ID:Windows>>:m>)

# Each kernel is compiled once more for each wider set; see core/runtime/isa.h.
if(NEXTTAN_TARGETS_X86)
    foreach(isa avx2 avx512)
        add_library(nexttan_${isa} OBJECT ${kernels})
        nexttan_compile(nexttan_${isa} ${isa})
        target_sources(nexttan PRIVATE $<TARGET_OBJECTS:nexttan_${isa}>)
    endforeach()
endif()

# The headers get a folder of their own, so that ours never replaces another mikktspace.h.
install(TARGETS nexttan EXPORT nexttan)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nexttan)
install(EXPORT nexttan NAMESPACE nexttan:: FILE nexttan-config.cmake
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/nexttan)
