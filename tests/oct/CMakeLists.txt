function(gantry_has_numpy result interpreter)
  execute_process(COMMAND "${interpreter}" -c "import numpy.typing" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(GANTRY_NUMPY_PYTHON python3 VALIDATOR gantry_has_numpy DOC "A Python that has NumPy")
if(NOT GANTRY_NUMPY_PYTHON)
  message(STATUS "Leaving out the test of the OCT example: no Python has NumPy")
  return()
endif()
add_test(NAME oct COMMAND "${GANTRY_NUMPY_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/oct_test.py")
set_tests_properties(oct PROPERTIES
  ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/examples/oct"
  ENVIRONMENT_MODIFICATION "PATH=path_list_prepend:${GANTRY_BIN_DIR}")
