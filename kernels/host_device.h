// Marks a scalar formula as callable from both CPU and GPU code.
#ifndef GRAPHRUN_KERNELS_HOST_DEVICE_H_
#define GRAPHRUN_KERNELS_HOST_DEVICE_H_

#ifdef __CUDACC__
#define GRAPHRUN_HOST_DEVICE __host__ __device__
#else
#define GRAPHRUN_HOST_DEVICE
#endif

#endif  // GRAPHRUN_KERNELS_HOST_DEVICE_H_
