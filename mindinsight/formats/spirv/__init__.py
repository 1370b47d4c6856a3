"""SPIR-V, the form in which Vulkan takes shaders."""
