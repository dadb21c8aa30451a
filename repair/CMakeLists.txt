fewread_folder(repair PUBLIC fewread_chip PRIVATE Eigen3::Eigen)
