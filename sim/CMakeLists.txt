fewread_folder(sim PUBLIC fewread_chip)
