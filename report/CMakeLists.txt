fewread_folder(report PUBLIC fewread_io)
