// Every kernel, for a file that defines launch().
template void launch(const Normalise<float>&);
template void launch(const Normalise<__half>&);
template void launch(const ReorderWeights<float>&);
template void launch(const ReorderWeights<__half>&);
template void launch(const TransformWeights&);
template void launch(const TransformInputs&);
template void launch(const TransformOutputs&);
template void launch(const Finish<float>&);
template void launch(const Finish<__half>&);
template void launch(const PoolAll<float>&);
template void launch(const PoolAll<__half>&);
template void launch(const DriveTile&);
template void launch(const SenseTile&);
