cmake_minimum_required(VERSION 3.21)
project(retina_filters LANGUAGES CXX)

option(RF_OPENMP "Use OpenMP where the compiler has it" ON)
option(RF_WERROR "Treat warnings as errors" OFF)
option(RF_SANITIZE "Build with ASan and UBSan, and add the emulated 64-byte target" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# LTO could move wide instructions into code that every CPU runs.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

include_directories(cpp)
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno $<$<BOOL:${RF_WERROR}>:-Werror>)
if(MSVC)
  message(FATAL_ERROR "The core needs GCC's vector extensions. On Windows, build it with MinGW-w64.")
elseif(MINGW)
  # Python's headers detect 64 bits only under MSVC.
  add_compile_definitions(MS_WIN64)
  # GCC aligns the stack to 16 bytes here, yet spills wider vectors with aligned moves.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wa,-muse-unaligned-vector-move>)
endif()
if(RF_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                      -O1 -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB core_sources CONFIGURE_DEPENDS cpp/*/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "cpp/(bindings/[^/]*|simd/target\\.cpp)$")
add_library(core STATIC ${core_sources})

function(add_simd_target name bytes)
  add_library(simd_${name} OBJECT cpp/simd/target.cpp)
  target_compile_definitions(simd_${name} PRIVATE RF_TARGET=${name} RF_VECTOR_BYTES=${bytes})
  target_compile_options(simd_${name} PRIVATE -ffp-contract=fast ${ARGN})
  target_sources(core PRIVATE $<TARGET_OBJECTS:simd_${name}>)
  string(TOUPPER ${name} upper)
  target_compile_definitions(core PRIVATE RF_HAS_${upper})
endfunction()

add_simd_target(baseline 16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_simd_target(avx2 32 -mavx2 -mfma -mtune=haswell)
  add_simd_target(avx512 64 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma)
endif()
if(RF_SANITIZE)
  # AVX-512's vector width on any CPU, so that its indexing is checked everywhere.
  add_simd_target(emulated512 64 -Wno-psabi)
endif()

find_package(Threads REQUIRED)
target_link_libraries(core PUBLIC Threads::Threads)
if(RF_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(core PRIVATE OpenMP::OpenMP_CXX)
  endif()
endif()

set(PYBIND11_FINDPYTHON ON)
find_package(pybind11 CONFIG REQUIRED)
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
pybind11_add_module(_core ${binding_sources})
target_link_libraries(_core PRIVATE core)
install(TARGETS _core DESTINATION retina_filters)

if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_link_options(_core PRIVATE -static-libstdc++)
  # MinGW's own maths runs on the x87, whose precision can differ between threads, and with it the
  # last digit of a result. Python's C runtime has the same functions without that fault.
  set(maths acos acosh asin atan atan2 cos cosh erf exp hypot log pow sin sinh tan tanh)
  list(JOIN maths "\n" exports)
  file(CONFIGURE OUTPUT maths.def CONTENT "LIBRARY ucrtbase.dll\nEXPORTS\n${exports}\n")
  add_custom_command(TARGET _core PRE_LINK COMMAND ${CMAKE_DLLTOOL} -d maths.def -l libmaths.a)
  target_link_libraries(_core PRIVATE -L${CMAKE_CURRENT_BINARY_DIR} -lmaths)
  # Windows has none of these. OpenMP stays a library of its own, so that threadpoolctl finds it.
  foreach(name libgcc_s_seh-1.dll libgomp-1.dll libwinpthread-1.dll)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name}
                    OUTPUT_VARIABLE library OUTPUT_STRIP_TRAILING_WHITESPACE)
    install(FILES ${library} DESTINATION retina_filters)
  endforeach()
endif()
