foreach name : ['comparison', 'faults', 'locator', 'session', 'text', 'tracks', 'units']
  c_tests += {
    'name': 'model/' + name,
    'sources': files('test-' + name + '.c', 'scratch.c'),
    'dependencies': model_dep,
  }
endforeach

foreach name : ['crowds', 'plots', 'queries', 'timeline']
  c_tests += {
    'name': 'model/' + name,
    'sources': files('test-' + name + '.c', 'made-up.c'),
    'dependencies': model_dep,
  }
endforeach

foreach name : ['intervals', 'weights', 'aliasing', 'selection']
  c_tests += {
    'name': 'model/' + name,
    'sources': files('test-' + name + '.c', 'made-up.c', 'samplers.c', 'scratch.c'),
    'dependencies': model_dep,
  }
endforeach
