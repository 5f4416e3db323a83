test_inputs += [swoop_sim, sim_preload, demo_elf]
