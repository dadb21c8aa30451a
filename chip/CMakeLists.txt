fewread_folder(chip PUBLIC fewread_core PRIVATE fewread_io)
