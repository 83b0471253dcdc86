# prismc_add_shaders and prismc_stage_assets. See docs/cmake-and-bazel.md.

include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.22)
  message(FATAL_ERROR "prismc's CMake module needs CMake 3.22 or later")
endif()
cmake_policy(VERSION 3.22)

find_program(PRISMC_EXECUTABLE prismc REQUIRED DOC "The prismc executable, with prismc-tools beside it")

# Compiles the listed shaders.
function(prismc_add_shaders target)
  _prismc_build(${target} shaders SOURCES "${ARGN}")
endfunction()

# Compiles, cooks or copies every file of the layers. Of files with one path, that in the first layer wins.
function(prismc_stage_assets target)
  _prismc_build(${target} assets LAYERS "${ARGN}")
endfunction()

function(_prismc_build target kind inputs arguments)
  cmake_parse_arguments(arg "" "BASE_DIRECTORY;OUTPUT_DIRECTORY;NAME;FORMAT;ENGINE;MANIFEST"
    "${inputs};BACKENDS;DEFINES;INCLUDE_DIRECTORIES;OPTIONS" ${arguments})
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "prismc: unknown arguments for ${target}: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_${inputs})
    message(FATAL_ERROR "prismc: the ${kind} of ${target} need ${inputs}")
  endif()

  set(type NONE)
  if(TARGET ${target})
    get_target_property(type ${target} TYPE)
  endif()
  if(type STREQUAL "NONE")
    set(arg_NAME ${target})
  elseif(NOT DEFINED arg_NAME)
    set(arg_NAME ${target}_${kind})
  endif()
  set(private "${CMAKE_CURRENT_BINARY_DIR}/prismc/${arg_NAME}-$<CONFIG>")

  if(DEFINED arg_OUTPUT_DIRECTORY)
    # A generator expression is taken to give an absolute path.
    if(NOT arg_OUTPUT_DIRECTORY MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    endif()
    set(out "${arg_OUTPUT_DIRECTORY}")
  elseif(arg_FORMAT STREQUAL "headers")
    set(out "${private}")
  elseif(type MATCHES "EXECUTABLE|(SHARED|MODULE|STATIC)_LIBRARY")
    set(out "$<TARGET_FILE_DIR:${target}>/${kind}")
  else()
    set(out "${CMAKE_CURRENT_BINARY_DIR}/${kind}")
  endif()

  if(kind STREQUAL "assets")
    set(command ${arg_LAYERS})
  else()
    if(NOT DEFINED arg_BASE_DIRECTORY)
      _prismc_common_folder(arg_BASE_DIRECTORY ${arg_SOURCES})
    endif()
    set(command "${arg_BASE_DIRECTORY}" --only ${arg_SOURCES})
  endif()
  foreach(option IN ITEMS FORMAT ENGINE MANIFEST NAME)
    if(DEFINED arg_${option})
      string(TOLOWER ${option} flag)
      list(APPEND command "--${flag}=${arg_${option}}")
    endif()
  endforeach()
  list(TRANSFORM arg_BACKENDS PREPEND --backend=)
  list(TRANSFORM arg_DEFINES PREPEND -D)
  list(TRANSFORM arg_INCLUDE_DIRECTORIES PREPEND -I)

  # The index changes whenever any header does, so whatever includes it is compiled again in the same run.
  set(index "")
  if(arg_FORMAT STREQUAL "headers")
    set(index "${out}/${arg_NAME}.h")
    if(type MATCHES "EXECUTABLE|(SHARED|MODULE|STATIC|OBJECT)_LIBRARY")
      target_include_directories(${target} PRIVATE "${out}")
    endif()
  endif()

  add_custom_command(
    OUTPUT "${private}.stamp"
    BYPRODUCTS ${index}
    COMMAND "${PRISMC_EXECUTABLE}" build ${command} "--out=${out}" ${arg_BACKENDS} ${arg_DEFINES}
      ${arg_INCLUDE_DIRECTORIES} "--depfile=${private}.d" "--stamp=${private}.stamp" ${arg_OPTIONS}
    DEPFILE "${private}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Building ${arg_NAME}"
    VERBATIM)
  if(type STREQUAL "NONE")
    add_custom_target(${arg_NAME} ALL DEPENDS "${private}.stamp")
  else()
    add_custom_target(${arg_NAME} DEPENDS "${private}.stamp")
    add_dependencies(${target} ${arg_NAME})
  endif()
endfunction()

# The deepest folder that holds all the files.
function(_prismc_common_folder result)
  set(common "")
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    if(common STREQUAL "")
      cmake_path(GET file PARENT_PATH common)
    endif()
    cmake_path(IS_PREFIX common "${file}" holds)
    cmake_path(HAS_RELATIVE_PART common can_rise)
    while(can_rise AND NOT holds)
      cmake_path(GET common PARENT_PATH common)
      cmake_path(IS_PREFIX common "${file}" holds)
      cmake_path(HAS_RELATIVE_PART common can_rise)
    endwhile()
  endforeach()
  set(${result} "${common}" PARENT_SCOPE)
endfunction()
