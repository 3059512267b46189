cmake_minimum_required(VERSION 3.16)
project(nexttan_example LANGUAGES C)

add_subdirectory(../../csrc nexttan)

add_executable(hinge hinge.c)
target_link_libraries(hinge PRIVATE nexttan::nexttan)
