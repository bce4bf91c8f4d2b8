cmake_minimum_required(VERSION 3.16)
project(embeddings CXX)

find_package(wordpiece 0.2 REQUIRED)
find_package(onnxruntime REQUIRED)
# Packages of ONNX Runtime differ in where they put its headers.
find_path(ONNXRUNTIME_HEADERS onnxruntime_cxx_api.h
  PATH_SUFFIXES onnxruntime onnxruntime/core/session)

foreach(program embeddings entities)
  add_executable(${program} ${program}.cpp)
  target_compile_features(${program} PRIVATE cxx_std_17)
  target_include_directories(${program} SYSTEM PRIVATE ${ONNXRUNTIME_HEADERS})
  target_link_libraries(${program} PRIVATE wordpiece::wordpiece onnxruntime::onnxruntime)
endforeach()
