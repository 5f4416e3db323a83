if get_option('sim')
  subdir('demo')
endif
