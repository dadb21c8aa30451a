fewread_folder(watch PUBLIC fewread_core)
target_sources(fewread_watch PRIVATE firmware/fewread_watch.c)
