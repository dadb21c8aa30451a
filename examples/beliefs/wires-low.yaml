ir-drop: 80
