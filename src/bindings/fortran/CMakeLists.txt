# Static, so that the installed libraries need no Fortran runtime.
add_library(dlu_fortran STATIC ${PROJECT_SOURCE_DIR}/include/dlu.f90)
add_library(dlu::fortran ALIAS dlu_fortran)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(installed_modules ${CMAKE_INSTALL_LIBDIR}/dlu/fortran)
set_target_properties(dlu_fortran PROPERTIES EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${modules})
target_include_directories(dlu_fortran PUBLIC $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${installed_modules}>)
target_link_libraries(dlu_fortran PUBLIC dlu::dlu)

install(TARGETS dlu_fortran EXPORT dlu)
install(FILES ${modules}/dlu.mod DESTINATION ${installed_modules})
