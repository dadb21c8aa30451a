ir-drop: 120
