# The manual page and the shells' completion scripts, which the command prints itself: the component `manual`.
function(fewread_help_file destination name)
  set(file ${PROJECT_BINARY_DIR}/manual/${name})
  add_custom_command(OUTPUT ${file} COMMAND fewread help ${ARGN} > ${file} DEPENDS fewread VERBATIM)
  target_sources(fewread_manual PRIVATE ${file})
  install(FILES ${file} DESTINATION ${destination} COMPONENT manual)
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/manual)
add_custom_target(fewread_manual ALL)
fewread_help_file(share/man/man1 fewread.1 --man)
fewread_help_file(share/bash-completion/completions fewread --completion bash)
fewread_help_file(share/zsh/site-functions _fewread --completion zsh)
fewread_help_file(share/fish/vendor_completions.d fewread.fish --completion fish)

install(FILES README.md CHANGELOG.md DESTINATION share/doc/fewread COMPONENT manual)
install(DIRECTORY docs examples DESTINATION share/doc/fewread COMPONENT manual
        PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE)
