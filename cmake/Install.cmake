# What `cmake --install` copies. The component `runtime` is the command and its data, and needs only the target fewread.
# The command finds share/fewread from its own place (io/files.cpp), so these two folders are not configurable.
install(TARGETS fewread RUNTIME DESTINATION bin COMPONENT runtime)
install(DIRECTORY data/ DESTINATION share/fewread COMPONENT runtime)
install(DIRECTORY watch/firmware/ DESTINATION share/fewread-watch COMPONENT runtime)
# Libraries outside the system's folders, such as those of a conda environment, are still found once installed.
set_target_properties(fewread PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
