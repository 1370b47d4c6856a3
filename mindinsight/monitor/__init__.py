"""What the machine's processors, memory, disks, network and accelerators are doing."""
